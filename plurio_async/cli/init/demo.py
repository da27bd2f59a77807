"""Writing the made-up museum."""

import shutil
from pathlib import Path

from ...errors import ConfigError

DEMO = Path(__file__).parent.parent.parent / "demo"
_DEMO_FILES = ("config.toml", "museum.db", "localisations.xml")
_PICTURES = "pictures"


def refuse_existing(folder: Path, *names: str) -> None:
    for name in names:
        if (folder / name).exists():
            raise ConfigError(
                f"{folder / name} exists, and is not overwritten. Choose another folder."
            )


def write_demo(folder: Path) -> None:
    refuse_existing(folder, *_DEMO_FILES, _PICTURES)
    folder.mkdir(parents=True, exist_ok=True)
    for name in _DEMO_FILES:
        shutil.copyfile(DEMO / name, folder / name)
    (folder / _PICTURES).mkdir()
    for picture in (DEMO / _PICTURES).iterdir():
        shutil.copyfile(picture, folder / _PICTURES / picture.name)
