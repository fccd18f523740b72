from markdown_it import MarkdownIt

from verify.report.markdown import render_markdown


def test_the_summary_counts_verdicts_and_keeps_text_as_text(results_of, check_result):
    failed = check_result("bad", verdict="fail", reason="a|b *c* <i> [d](e) \\")
    markdown = render_markdown(results_of(check_result(), failed)).decode()
    assert "| mine | 1 | 1 |  |  |  |" in markdown
    assert "<td>a|b *c* &lt;i&gt; [d](e) \\</td>" in MarkdownIt().enable("table").render(markdown)
