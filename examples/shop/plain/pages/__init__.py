"""Ordinary uiautomator2 page objects, which know nothing of AETing."""
