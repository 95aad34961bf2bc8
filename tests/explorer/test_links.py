import zlib
from base64 import urlsafe_b64encode
from dataclasses import asdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dagclock.errors import DagclockError
from dagclock.explorer.link import read_link, write_link
from dagclock.explorer.state import FormState
from tests.book.books import DAG
from tests.explorer.asking import ask, by_release, shown, texts, times

# People have these links. Add to them, and never change one.
SCHEDULE = (
    "schedule=30+9+%2A+%2A+1-5&dag_zone=Europe/Berlin&start=2024-12-30&catchup=on&max_active_runs=1"
    "&now=2025-01-01T10:00Z&unpaused=2025-01-02+07:00&runs_take=90m&count=4&version=3"
    "&zone=America/New_York&why=2025-01-02+03:30&v=1"
)
FILE = (
    "source=eJxVjsEKwyAQRO9-hXiKEEIb6KUgtJDSYz9BlroSqaLolpC_byy1kGUvM293GJtj4AYIyQXkLqSY6a8ZsxWDy9bH"
    "pdHpet_5Q0yYgWIuA4ZEa7u7VfH4McYWR3P97YQB51ddwGMRPS_PGc3boxKXL6gWQSZdW6hWpRsP46nnx22lPDO-zS6_Iygv"
    "7YwSPoIRkn0AVNFLFg&catchup=off&now=2025-01-04T12:00Z&mode=file&version=2&zone=UTC&v=1"
)
STORY = (
    "events=eJyFUNFqwzAM_BXjpwTS4qTbwwKFDjb2uA-YRxCxmpg6drAVShj799lh2VZGqfGL7nTS6d4-OBCveSWq-40oN2LH"
    "xEMtBC-4chFXOBo3xyq4ybcYkaN3A1NASHpApofRefqppZV2aQDtj8adV_7p8eWS2LoRPZDzYYvDSPPa-JyK128uTTtr6pM8"
    "k1yBNnMTwGCQvGCh7VFNBveSHxZqAQk8NcnOfvWUpdsKVsaf57W0LL6LNRlBODVaxUHGgZI8l5Z_FjeS8ZMNDcEJEwBd1Ke4"
    "fi2mzLB1VoWIlz3biSFBFF2lFGMjqttbJjvCFK7u-K-_Y2X1R09edx36q_r3L_p_ozQ"
    "&until=2025-01-05+00:00&config=catchup_by_default+%3D+False&mode=story&version=2&v=1"
)


def opened(link):
    return shown(**asdict(read_link(link)))


def test_a_stored_link_to_a_schedule_opens():
    page = opened(SCHEDULE)
    assert times(page, "3.3") == ["12-30 08:30", "12-31 08:30", "01-01 08:30", "01-02 08:30"]
    assert times(page, "3.3", "started_at")[:2] == ["01-02 12:00", "01-02 13:30"]
    assert texts(page, ".x-card .x-badge") == ["paused"]


def test_a_stored_link_to_a_file_opens():
    assert read_link(FILE).source == DAG
    assert times(opened(FILE), 2)[:2] == ["01-04 00:00", "01-05 00:00"]


def test_a_stored_link_to_a_story_opens():
    page = opened(STORY)
    assert texts(page, "td:first-child") == ["scheduled", "scheduled", "manual", "scheduled"]
    assert texts(page, "td:last-child") == ["failed", "failed", "failed", "running"]


@pytest.mark.parametrize(
    ("written", "releases"),
    [("", ["2.11", "3.3"]), ("version=2&", ["2.11"]), ("version=3&", ["3.3"])],
)
def test_a_stored_link_that_names_no_minor_keeps_its_releases(written, releases):
    assert list(by_release(opened(f"schedule=@daily&{written}v=1"))) == releases


def test_a_new_link_names_each_minor():
    assert write_link(FormState(schedule="@daily")) == "schedule=@daily&version=2.11,3.4&v=1"


def test_a_link_holds_only_the_scheduling_settings_of_an_airflow_cfg():
    config = "[core]\nfernet_key = hush\n\n[scheduler]\n# Why.\ncatchup_by_default = True\n"
    assert read_link(write_link(FormState(config=config))).config == "catchup_by_default = True"
    assert "link" not in ask(show={"schedule": "@daily", "config": "fernet_key = hush"})


@settings(derandomize=True, database=None, deadline=None)
@given(st.text(), st.text())
def test_any_text_survives_a_link(line, source):
    for state in (
        FormState(schedule=line, why=line, version="3.1"),
        FormState(mode="file", source=source, dag=line, variables=line, version="2.10,3.4"),
    ):
        assert read_link(write_link(state)) == state


@pytest.mark.parametrize("link", [SCHEDULE, FILE, STORY])
def test_a_link_that_is_cut_short_anywhere_is_refused(link):
    for length in range(len(link)):
        with pytest.raises(DagclockError, match="This link cannot be opened"):
            read_link(link[:length])


def packed(content):
    return urlsafe_b64encode(zlib.compress(content)).decode()


@pytest.mark.parametrize(
    ("link", "cause"),
    [
        (FILE.replace("wyAQRO9", "wyAQRO8"), "cannot be read|damaged"),
        (FILE.replace("RkN", "").replace("0AVNFLFg", ""), "damaged"),
        (FILE + ").", "damaged"),
        ("schedule=%FF&v=1", "cannot be read"),
        ("schedule=@daily&v=2", "later edition"),
        ("schedule=@daily&colour=red&v=1", "damaged"),
        ("schedule=@daily&schedule=@once&v=1", "damaged"),
        ("schedule=@daily&version=4&v=1", "no Airflow release"),
        ("schedule=@daily&catchup=off&v=1", "damaged"),
        ("mode=poem&v=1", "damaged"),
        (f"schedule={'1' * 3000}&v=1", "limit of 2,000 characters"),
        (f"mode=file&source={packed(bytes([255]))}&v=1", "cannot be read"),
        (f"mode=file&source={packed(b' ' * 50_000_000)}&v=1", "unpacks to over the limit"),
        (f"mode=story&events={packed(b'[' * 100_000)}&v=1", "events are damaged"),
        ("mode=story&v=1&events=" + packed(b'[{"do": "exec"}]'), "events are damaged"),
        ("mode=story&v=1&events=" + packed(b'[{"do": "pause", "at": 1}]'), "events are damaged"),
    ],
    ids=lambda value: value[:30],
)
def test_a_damaged_link_is_refused_with_the_cause(link, cause):
    with pytest.raises(DagclockError, match=cause):
        read_link(link)
