"""What the board shows and does. Each module plugs in through `meatproxy_site.board.extensions`."""
