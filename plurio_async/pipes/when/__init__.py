"""The grammar of typed dates, times and opening hours. `../dates.py` and `../times.py` use it."""
