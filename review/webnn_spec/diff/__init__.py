"""What behaves differently between two specs."""
