"""Where tasks run: Celery workers or a local process pool."""
