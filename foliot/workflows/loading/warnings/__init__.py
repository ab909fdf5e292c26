"""What a valid file says but cannot mean. It is warned of, and the file still loads."""
