import jinja2
import matplotlib
from ssslms.report import page, terminal
from ssslms.report.plotting import literal, new_figure

TEXT = "<b>[bold]:smile:[/x] $a^$"


def test_a_page_keeps_text_as_text_and_holds_its_images(monkeypatch):
    template = """{% extends "base.html.j2" %}{% import "macros.html.j2" as ui %}
    {% block content %}{{ ui.table([title], [[title, ui.badge("skip")]]) }}{{ ui.note(title) }}
    {{ ui.cards([(title, title)]) }}{{ ui.figure(plot, title) }}{% endblock %}"""
    loaders = [jinja2.DictLoader({"sample.html.j2": template}), page._templates.loader]
    monkeypatch.setattr(page._templates, "loader", jinja2.ChoiceLoader(loaders))
    settings = matplotlib.rcParams.find_all("^(axes|font|figure)")
    figure, axes = new_figure(width=2, height=1)
    axes.set_title(literal(TEXT))

    html = page.render_page("sample.html.j2", title=TEXT, plot=figure)

    assert "<b>" not in html and html.count("&lt;b&gt;") == 9
    assert '<span class="badge skip">not run</span>' in html
    assert 'src="data:image/png;base64,iVBOR' in html
    assert matplotlib.rcParams.find_all("^(axes|font|figure)") == settings


def test_the_terminal_keeps_text_as_text(capsys):
    terminal.print_table([TEXT], [[TEXT]], title=TEXT)
    terminal.print_fields([(TEXT, TEXT)])
    terminal.print_note(TEXT, "warn")
    assert capsys.readouterr().out.count(TEXT) == 6
