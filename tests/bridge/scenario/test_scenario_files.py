import pytest

from offramp import SettingError, load_scenario
from offramp.settings import parse_assignments

CLEAN = "# Café\nextends: three-tier\nvehicles: 7\nman:\n  rate_bps: 2e9\n"


def saved(tmp_path, content):
    path = tmp_path / "my scénario.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("man:\n  ", "man."),
        CLEAN.replace("2e9", "2_000_000_000").replace("7", "07"),
    ],
)
def test_files_as_people_save_them(tmp_path, content):
    assert load_scenario(saved(tmp_path, content)) == load_scenario(
        "three-tier", {"vehicles": 7, "man.rate_bps": 2e9}
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN + "vehicles: 8\n", "line 6.*duplicate key"),
        (CLEAN + "man.rate_bps: 8\n", "man.rate_bps is set twice"),
        (CLEAN + "\tslots: 8\n", "line 6.*not tabs"),
        (CLEAN.replace("vehicles: ", "vehicles:\xa0"), "no-break space"),
        (CLEAN.encode("cp1252"), "UTF-8"),
        (CLEAN.replace("rate_bps", "rate_bsp"), "'man.rate_bsp'; did you mean 'rate_bps'"),
        (CLEAN.replace("2e9", "1,5"), "man.rate_bps.*'1,5'"),
        (CLEAN.replace("2e9", ".nan"), "man.rate_bps"),
        (CLEAN + "format: 2\n", "format"),
        ("vehicles: 3\n", "is missing"),
        ("", "key: value"),
        ("extends: my scénario.yaml\n", "extends itself"),
        ("extends: three-tier\nroad: &road {rsus: *road}\n", "limit"),
        ("#" * 300_000, "limit"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_bad_file_names_the_cause(tmp_path, content, cause):
    with pytest.raises(SettingError, match=f"(?s)scénario.*{cause}"):
        load_scenario(saved(tmp_path, content))


@pytest.mark.parametrize(
    ("assignment", "cause"),
    [
        ("vehicels=5", "did you mean 'vehicles'"),
        ("vehicles=0", "vehicles.*greater than or equal to 1"),
        ("vehicles=2.5", "vehicles.*integer"),
        ("vehicles=true", "vehicles.*true and false"),
        ("vehicles=1e9", "vehicles.*20000"),
        ("vehicles", "KEY=VALUE"),
        ("radio.power_w=[2,1]", r"\[low, high\]"),
        ("applications.navigation.input_kb=-1", "input_kb"),
        ("applications.navigation.dedline_s=1", "did you mean 'deadline_s'"),
        ("applications.navigatoin.deadline_s=1", "navigatoin.*is missing"),
        ("discipline=reserved", "not shared"),
        ("slots=1000000", "limit"),
        ("edge.gips=40e9", "edge.*limit"),
        ("road.sites=[{x_m: 1, radius: 5}]", "'road.sites.0.radius'; did you mean 'radius_m'"),
        ("road.sites=[{x_m: 1, radius_m: -5}]", "road.sites.0.radius_m.*greater than 0"),
        ("road.sites=[{x_m: 1}]", "sites.0 needs a radius_m"),
        ("road.sites=[{x_m: 2e4, radius_m: 5}]", "sites.0.x_m is not on the loop"),
        ("road.sites=[]", "road.sites.*at least 1"),
        ("road.sites.3.x_m=5", "road.sites: must be a list"),
        ("road={rsus: 3, sites: [{x_m: 1, radius_m: 5}]}", "rsus is 3, but `sites` lists 1"),
        ("road.trace=some.csv", "a trace needs `sites`"),
        (r'road.trace="a\0"', "road.trace.*is no path"),
        ("parked_vehicles=8", "among the service_vehicles"),
        ("parked_at_m=[[1, 2]]", "more places"),
        ("edge={vms: 1000, cores: 1000}", "limit of 1,000,000 cores"),
        ("applications.navigation.interval_s=1", "needs `arrivals: periodic`"),
        ("radio.v2i.fading=rice", "'none' or 'rayleigh'"),
        ("selector=ss", "setting of an agent"),
    ],
)
def test_a_bad_setting_names_the_cause(assignment, cause):
    with pytest.raises(SettingError, match=cause):
        load_scenario("three-tier", parse_assignments([assignment]))


def test_a_dotted_key_changes_one_entry_of_a_list():
    sites = load_scenario("city", {"road.sites.1.gips": 7}).road.sites
    assert (len(sites), sites[1].x_m, sites[1].gips) == (6, 200, (7, 7))


def test_null_removes_an_application():
    scenario = load_scenario("three-tier", {"applications.navigation": None})
    assert list(scenario.applications) == ["risk_assessment", "infotainment"]
