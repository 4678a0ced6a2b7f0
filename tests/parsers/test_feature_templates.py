from zlib import crc32

from rehang.parsers.feature_templates import parse_templates


def test_commas_and_lines_part_templates_and_comments_are_skipped():
    templates = parse_templates("""
        # Words, alone
        a.tag,  a.tag   side
        b.tag
    """)
    assert [template.atoms for template in templates] == [["a.tag"], ["a.tag", "side"], ["b.tag"]]
    assert templates[1][1:] == (1, crc32(b"a.tag side"))


def test_the_members_of_a_bag_share_their_weights():
    plain, one, two = parse_templates("side, child*.tag child*.form", "*", ("1", "2"))
    assert (one.atoms, two.atoms) == (["child1.tag", "child1.form"], ["child2.tag", "child2.form"])
    assert one[1:] == two[1:] != plain[1:]
