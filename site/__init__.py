"""The manual and the playground's front end."""
