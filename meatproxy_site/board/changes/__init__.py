"""The Changes page. Its frame follows the database over the socket, and its diff follows the disk by asking."""
