"""Reading a report back, with or without a browser."""

import base64
import json
import re
import zlib
from html import unescape


def written(result, folder, **options):
    result.report(folder / "report.html", **options)
    return (folder / "report.html").read_bytes().decode()


def sections(html):
    """The words of each section, with a bar between cells."""
    return {
        key: unescape(re.sub("<[^>]*>", "", body.replace("</td>", "|")))
        for key, body in re.findall(r'<section id="([\w-]+)">(.*?)</section>', html, re.DOTALL)
    }


def stored(html):
    """The answers that the page holds for its script."""
    return json.loads(zlib.decompress(base64.b64decode(re.search('id="facts">([^<]*)', html)[1])))


def value_of(text):
    """A figure as the page writes it."""
    return float(text.replace("−", "-").replace(",", "").rstrip("%")) / (100 if "%" in text else 1)
