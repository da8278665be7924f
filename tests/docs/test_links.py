"""Every relative link in the manual leads to a file, and to a heading if it names one."""
import re
import unittest
from urllib.parse import unquote, urlsplit

from pages import ROOT, pages, prose

LINK = re.compile(r'\]\(([^)\s]+)|^\[[^\]]+\]: +(\S+)|(?:src|srcset|href)="([^"]+)"', re.MULTILINE)


def anchors(page):
    headings = re.findall(r"^#+ +(.*)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in headings]


class ManualLinks(unittest.TestCase):
    def test_every_relative_link_resolves(self):
        for page in pages():
            for match in LINK.finditer(re.sub(r"`[^`\n]*`", "", prose(page))):
                link = urlsplit(match[match.lastindex])
                if link.scheme:
                    continue
                with self.subTest(page=str(page.relative_to(ROOT)), link=link.geturl()):
                    target = page.parent / unquote(link.path) if link.path else page
                    self.assertTrue(target.exists(), f"there is no {target}")
                    if link.fragment and target.suffix == ".md":
                        self.assertIn(link.fragment, anchors(target))
