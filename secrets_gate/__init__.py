"""What only the human can give: secrets, sudo and edited drafts."""
