"""Example tasks for `tactree learn`. Nothing else depends on them."""
