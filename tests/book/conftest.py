import pytest

from tests.book.books import Book


@pytest.fixture
def book(tmp_path):
    return Book(tmp_path / "source")
