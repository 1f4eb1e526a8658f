"""Example tasks for `tactree learn policy`. Nothing else depends on them."""
