"""An agent's loop over the command's JSON, in a throwaway repository. A script stands in for the model."""

import contextlib
import json
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

samples = Path(__file__).resolve().parent
TEST = """\
from inventory import Inventory
stock = Inventory({"bolt": 2})
stock.remove("bolt", 2)
assert stock.total() == 0
"""
GOOD = (samples / "inventory.snippet").read_text()
DRAFTS = [
    "print('not enough')\n",  # it quotes nothing of the file
    GOOD.replace(" < ", " <= "),  # it merges, and has a bug
    GOOD,
]


def apply_edit(*arguments, edit=""):
    """The one file's entry, with the test's outcome. The JSON is there whatever the exit code."""
    done = subprocess.run(["apply-edit", *arguments, "--json"], input=edit, capture_output=True, text=True)
    answer = json.loads(done.stdout)
    return answer["files"][0] | {"test": answer.get("test")}


def attempt(edit, wanted=""):
    """Sends an edit. If it can be read in several ways, picks the reading whose diff shows `wanted`."""
    arguments = ["inventory.py", "--test", shlex.join([sys.executable, "-B", "-c", TEST])]
    file = apply_edit(*arguments, edit=edit)
    if readings := file.get("readings"):
        print(f"refused ({file['reason']}): {len(readings)} readings")
        reading = next(own for own in readings if wanted in own["diff"])  # a model would read the diffs
        print(f"picking {reading['id']}")
        file = apply_edit(*arguments, "--pick", reading["id"], edit=edit)
    if file["status"] == "error":  # no new draft will mend this
        sys.exit(file["message"])
    if file["status"] == "refused":  # the file is as it was, and the message goes back to the model
        print(f"refused ({file['reason']}): {file['message']}")
        if file["reason"] == "test_failed":
            print(file["test"]["output"])
        return False
    print(f"{file['status']}, with a confidence of {file['confidence']}:\n{file['diff']}")
    return True


def work():
    for draft in DRAFTS:
        if attempt(draft):
            break
    default = {"path": "inventory.py", "old_string": "amount: int) -> None:", "new_string": "amount: int = 1) -> None:"}
    attempt(json.dumps(default), wanted="+    def remove")
    print(f"undo: {apply_edit('undo')['status']}")  # the user did not want the default
    print(subprocess.run(["git", "diff", "--shortstat"], capture_output=True, text=True, check=True).stdout, end="")


with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
    shutil.copy(samples / "inventory.py", folder)
    subprocess.run(["git", "init", "--quiet"], check=True)
    subprocess.run(["git", "add", "inventory.py"], check=True)
    work()
