"""What the name of a column says about it.

A number is never left out for being unique or sorted: its column's name must agree.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

from causalkit.data.reading import Reading

FEW_IDENTITIES = 12  # a column of identifiers with no more values than this names sites or arms

IDENTIFIER = re.compile(
    r"(.*[\W_])?(?i:id|uid|uuid)|.*[a-z](ID|Id)|(?i:id)[\W_].*"
    r"|(?i:subject|subj|patient|participant|respondent|record)[\W_]?(?i:id|no|nr|number|code)?"
)
ROW_LABEL = re.compile(
    r"(?i)unnamed: 0(\.\d+)?|row labels|__index_level_\d+__|\.\.\.1|row[\W_]?names?"
)
SERIAL = re.compile(r"(?i)(.*[\W_])?(no\.?|nr|num|number|key|seqn?|#)|index|row|case|obs")
DATED = re.compile(r"(?i)(.*[\W_])?(date|datetime|timestamp)|date[\W_].*")
# These name a date only if the values are a spreadsheet's day numbers too.
MAYBE_DATED = re.compile(
    r"(?i)date.*|.*(date|datum|[\W_](dt|at|on))|(.*[\W_])?(dob|birthday|born|fecha)([\W_].*)?"
    r"|day|week|month|when|visit|start|end|admission|discharge"
    r"|(admitt|discharg|enroll|creat|updat|record|collect|sampl|measur|start|end|hir|visit)ed"
)
# These name a group or a time only if the values agree.
PERSON = re.compile(
    r"(?i)(subject|subj|patient|participant|respondent|person)[\W_]?(id|no|nr|code)?"
)
GROUP = re.compile(
    r"(?i)(site|school|class(room)?|clinic|hospital|cent(er|re)|cluster|firm|company|store|shop"
    r"|country|state|county|district|village|person|student|pupil|customer|user|animal|entity"
    r"|individual|nr|pid|hhid|idcode)[\W_]?(id|no|nr|code)?"
)
TIME = re.compile(
    r"(?i)(t|time|year|yr|fyear|quarter|month|week|day|hour|minute|second|period|step|visit|wave"
    r"|occasion|session|tick)s?([\W_]?(no|nr|num|number|index|point|step))?"
)
PART = re.compile(
    r"(?i)(?P<year>year|yr)|(?P<quarter>quarter|qtr)|(?P<month>month|mnth|mon)|(?P<week>week)"
    r"|(?P<day>day)|(?P<hour>hour|hr)"
)
COUNT = re.compile(r"(?i)freq|frequency|counts?|n")
NUMBERED = re.compile(r"\D*(\d{1,6})")
BIRTH = re.compile(r"(?i)birth|born|dob")
_SUGGESTIVE = re.compile(  # any of them, in any letter case
    "|".join(
        each.pattern.removeprefix("(?i)")
        for each in (IDENTIFIER, ROW_LABEL, SERIAL, GROUP, DATED, MAYBE_DATED)
    ),
    re.IGNORECASE,
)


@lru_cache(maxsize=2**12)  # the patterns take a tenth of the time that a small table does
def is_suggestive(name: str) -> bool:
    """Whether a column of numbers may be an identifier or a date."""
    return _SUGGESTIVE.fullmatch(name) is not None


@lru_cache(maxsize=2**12)
def may_be_key(name: str) -> bool:
    """Whether a column may group or order the rows."""
    return any(each.fullmatch(name) for each in (IDENTIFIER, GROUP, DATED, TIME, PART))


def is_identifier(name: str) -> bool:
    return IDENTIFIER.fullmatch(name) is not None


def needed(names: Sequence[str], reading: Reading) -> list[int]:
    """The columns to read. To choose the variables is not to say that the rows are independent."""
    keys = (at for at, name in enumerate(names) if reading.columns and may_be_key(name))
    return sorted(
        {*reading.wanted(names), *(at for at in keys if names[at] not in reading.exclude)}
    )
