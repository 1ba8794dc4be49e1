"""What has changed in a checkout since its base. Reading it runs none of the repository's programs."""
