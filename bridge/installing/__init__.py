"""Wiring Meat Proxy into the clients' settings and the login session, checking that, and taking it out again."""
