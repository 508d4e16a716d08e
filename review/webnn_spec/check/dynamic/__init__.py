"""The rules that run the steps on searched calls."""
