"""airflow_requirements, in the forms that pip takes and that editors save."""

import json

import pytest

from ansible_collections.lineage.stack.plugins.module_utils.releases import lock_text, recipe

DIGEST = "sha256:" + "ab" * 32
CLEAN = "pandas>=2\ndask[array]\n"


@pytest.fixture
def read(validate, tmp_path):
    def read(text, files=None, **variables):
        for name, content in {"requirements.txt": text, **(files or {})}.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return validate({"inventory_dir": str(tmp_path), "airflow_requirements": "requirements.txt", **variables})

    return read


def recipe_of(validated):
    assert validated.faults == []
    return validated.view("airflow", "recipes")["airflow"]


def texts(lines):
    return [line["text"] for line in lines]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffpandas>=2\r\ndask[array]",
        "# data\n\n  Pandas >= 2  # why\n\tdask [array]\t#more\n",
        "dask[array]\rpandas\\\r  >=2\r",
        "# a comment that ends in \\\npandas\xa0>=2\ndask[array] \\",
        "--prefer-binary\n-i https://pypi.org/simple\npandas (>=2)\ndask[array]",
        "-r more/a.txt",
        "-rmore\\a.txt",
        '--requirement="more/a.txt"',
    ],
)
def test_forms_of_one_file_have_one_resolution(read, text):
    files = {"more/a.txt": "pandas>=2\n-r ../b.txt", "b.txt": "dask[array]"}
    assert recipe.key(recipe_of(read(text, files))) == recipe.key(recipe_of(read(CLEAN)))
    assert recipe.key(recipe_of(read(text, files))) != recipe.key(recipe_of(read("pandas>=3\ndask[array]")))


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("pywin32 ; sys_platform=='win32'", 'pywin32; sys_platform == "win32"'),
        ("-e git+https://h/r.git@v1#egg=My_Lib&subdirectory=s", "my-lib @ git+https://h/r.git@v1#subdirectory=s"),
        ("git+ssh://git@h/r.git#egg=lib[a]", "lib[a] @ git+ssh://git@h/r.git"),
        ("https://h/my_lib-1-py3-none-any.whl", "my-lib @ https://h/my_lib-1-py3-none-any.whl"),
        ("https://h/lib-1.zip ; os_name=='posix'", 'lib @ https://h/lib-1.zip ; os_name == "posix"'),
        ("apache-airflow[amazon]==3.3.2", "apache-airflow[amazon]==3.3.2"),
    ],
)
def test_a_line_keeps_its_meaning(read, text, meant):
    assert texts(recipe_of(read(text))["asked"]["requirements"]) == [meant]


def test_constraints_hashes_and_options_are_kept_apart(read):
    text = f"-c c.txt\n-i https://h/simple --pre\n-c https://h/c.txt\nlib==1 \\\n  --hash={DIGEST}\n"
    asked = recipe_of(read(text, {"c.txt": "numpy<2"}, airflow_packages=["more"]))["asked"]
    assert [(line["text"], line["where"], line["hashes"]) for line in asked["requirements"]] == [
        ("lib==1", "requirements.txt, line 4", [DIGEST]),
        ("more", "airflow_packages", []),
    ]
    assert texts(asked["constraints"]) == ["numpy<2"]
    assert asked["options"] == ["--extra-index-url https://h/simple", "--pre", "--constraint https://h/c.txt"]


def test_secrets_stay_apart_so_that_a_new_one_resolves_nothing(read):
    text = "--extra-index-url https://me:${TOKEN}@h/simple\na @ git+https://${TOKEN}@h/a\nb @ https://h/b.zip?token=${TOKEN}"
    first, second = (recipe_of(read(text, airflow_env={"TOKEN": token})) for token in ("h1dden", "an0ther"))
    assert recipe.key(first) == recipe.key(second)
    assert ["h1dden" in url for url in first["asked"].pop("logins")] == [True] * 3
    assert "h1dden" not in json.dumps(first)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("pandas=2", "name==1.0"),
        ("pip install pandas", "name==1.0"),
        ("-e .", "is a path"),
        ("wheels/lib-1-py3-none-any.whl", "is a path"),
        ("-f ./wheels", "Write a URL"),
        ("git+https://me:h1dden@h/r.git", "name @ URL"),
        ("lib @ https://me:h1dden/x@h/lib.zip", "Percent-encode"),
        ("--index https://me:h1dden@h", "no option"),
        ("--no-index", "stack_bundle"),
        (f"--hash={DIGEST}", "end the line before"),
        ("lib --hash=md5:00", "sha256"),
        ("lib @ https://${TOKEN}@h/lib.zip", "Set TOKEN in airflow_env"),
        ("-r absent.txt", "absent.txt, which is missing"),
        ("-r requirements.txt", "includes itself"),
        ("OpenLineage_Airflow", "breaks the OpenLineage provider"),
        ("apache-airflow==2.10.5", "airflow_version"),
    ],
)
def test_a_bad_line_is_refused_with_its_place(read, line, words):
    (fault,) = read("-r more.txt", {"more.txt": f"# one\npandas \\\n >=2\n{line}\n"}).faults
    assert fault.startswith("more.txt, line 4, ")
    assert words in fault
    assert "h1dden" not in fault


def test_a_file_from_powershell_is_refused_with_the_cause(read):
    (fault,) = read(CLEAN.encode("utf-16")).faults
    assert "not in UTF-8" in fault


def test_a_file_that_asks_for_nothing_leaves_the_shipped_lock_as_it_is(read):
    assert read("# none yet\n").view("airflow", "recipes") == {}


def test_of_the_shipped_requirements_only_the_provider_and_known_breakages_hold(read):
    found = recipe_of(read(CLEAN))
    provider = "apache-airflow-providers-openlineage"
    assert texts(found["held"]) == [f"{provider}=={lock_text.versions(found['base'])[provider]}", "celery<5.7"]
    assert texts(found["fixed"]) == ["apache-airflow==3.3.2"]


def test_every_package_of_another_tools_lock_stays(read):
    lock = f"apache-airflow==3.3.2 \\\r\n    --hash={DIGEST}\r\nlib==1 ; os_name == 'posix'  # via x\r\n"
    validated = read(CLEAN, {"own.txt": f"--index-url https://me:h1dden@h\n{lock}"}, airflow_lock_file="own.txt")
    asked = recipe_of(validated)["asked"]
    assert (asked["options"], asked["logins"]) == (["--index-url https://h"], ["https://me:h1dden@h"])
    assert recipe_of(validated)["own"] == ["apache-airflow", "lib ; os_name == 'posix'"]
    validated.view("airflow", "lock_order")
    assert "did not write" in validated.faults[0]


def test_a_missing_lock_file_names_the_playbook_that_writes_it(read):
    (fault,) = read(CLEAN, airflow_lock_file="new.txt", airflow_version="3.2.1").faults
    assert "run lineage.stack.lock" in fault
