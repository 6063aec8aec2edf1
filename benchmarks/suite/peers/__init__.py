"""What Dormouse is measured beside."""
