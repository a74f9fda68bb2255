from lineage_agent.base.files import append_line


def test_a_log_that_is_a_link_is_created_where_it_points(tmp_path):
    (tmp_path / "alerts.log").symlink_to(tmp_path / "elsewhere.log")
    append_line(tmp_path / "alerts.log", b"one")
    append_line(tmp_path / "alerts.log", b"two")
    assert (tmp_path / "elsewhere.log").read_bytes() == b"one\ntwo\n"
