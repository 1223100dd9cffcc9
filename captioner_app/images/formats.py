"""The names that pictures usually have. They only find files; content decides how one is read."""

_NAMES = "jpg jpeg jpe jfif png apng webp gif bmp dib tif tiff ico mpo heic heif hif avif avifs jxl svg pdf"
SUFFIXES = frozenset(_NAMES.split())
