from meatproxy_site.cli import main

main()
