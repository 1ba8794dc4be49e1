"""A word is found wherever it stands, in any script, and alike on both databases."""

import pytest

SAID = {
    "chinese": "我们需要修改数据库的config文件，然后重启服务",  # noqa: RUF001
    "japanese": "明日までにデータベースの移行を終わらせてください",
    "korean": "내일까지 데이터베이스를 옮겨 주세요",
    "thai": "เราต้องแก้ไขฐานข้อมูลก่อนพรุ่งนี้",
    "hindi": "कृपया कल तक किताब का डेटाबेस ठीक करें।",
    "tamil": "நாளை தரவுத்தளம் மாற்றப்படும்",
    "arabic": "يجب تَحْدِيث القاعدة",
    "russian": "Нужно ОБНОВИТЬ схему",
    "german": "Die Straße—zum “Café”™ ist gesperrt",
    "ascii": f"See src/rate_limit.py at 12e45ab, {'x' * 3000}",
}
FOUND = {
    "chinese": ["数据库", "修改", "库", "务", "重启服务", "config", "CONFIG文件", "服务 数据", "文件，然后"],  # noqa: RUF001
    "japanese": ["データベース", "移行", "ﾃﾞｰﾀ", "テ\u3099ータ", "ください"],
    "korean": ["데이터베이스", "베이스"],
    "thai": ["ฐานข้อมูล", "แก้ไข"],
    "hindi": ["किताब", "डेटा", "करें", "ठीक कल"],
    "tamil": ["தரவுத்தளம்"],
    "arabic": ["تحديث"],
    "russian": ["обновить"],
    "german": ["STRASSE", "zum", "cafe", "cafe\u0301"],
    "ascii": ["limit", "rate_limit.py", "12E45a", "ｓｒｃ", "x" * 400],  # noqa: RUF001
}


@pytest.fixture
def lead(site):
    lead = site.agent("lead")
    for text in SAID.values():
        lead.send(text, wait=False)
    return lead


def test_history_finds_a_word_from_the_middle_of_a_sentence(lead):
    for language, queries in FOUND.items():
        for query in queries:
            assert lead.call("history", query=query).texts == [SAID[language]], query


def test_the_same_letters_in_another_word_are_no_match(lead):
    for query in ("据数", "数据服务", "テータ", "कातिब", "कुतुब", "imit", "数据库 移行", "\u0301", "':* & !"):
        assert lead.call("history", query=query).texts == [], query
