"""What a valid file says but cannot mean. A doubt is only a warning."""
