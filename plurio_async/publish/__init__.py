"""From pending work to the public: the guard, duplicates, and the outputs' parts."""
