//! The settings that the string rules obey.

use crate::support::{Project, fixed};

#[test]
fn without_plain_fields_only_a_proved_type_loses_its_conversion() {
    let source = "a = '%s of %s' % (x, len(y))\nb = '<' + str(x) + '>'\n";
    let flags = "--select strings";
    assert_eq!(fixed(source, flags), "a = f'{x} of {len(y)}'\nb = f'<{x}>'\n");
    for more in ["--no-plain-fields", "--no-plain-fields --unsafe-fixes"] {
        let result = fixed(source, &format!("{flags} {more}"));
        assert_eq!(result, "a = f'{x!s} of {len(y)}'\nb = f'<{x!s}>'\n");
    }
}

#[test]
fn a_listed_package_keeps_the_conversion() {
    let source = "import units\na = '%s' % (x,)\n";
    let project = Project::with(&[("pathfix.toml", "extend-format-packages = ['units']")]);
    assert_eq!(project.pipe("--fix -", source).out, "import units\na = f'{x!s}'\n");
    assert_eq!(fixed(source, ""), "import units\na = f'{x}'\n");
    let with_numpy = "import numpy\na = '%s' % (x,)\n";
    assert_eq!(fixed(with_numpy, "--unsafe-fixes"), "import numpy\na = f'{x!s}'\n");
    assert_eq!(fixed(with_numpy, "--plain-fields"), "import numpy\na = f'{x}'\n");
}

#[test]
fn a_message_in_a_raise_stays_where_ruff_forbids_an_f_string() {
    let messages =
        "raise E('%r' % (x,))\nraise E(('{}'.format(x))) from y\nraise E('<' + str(x) + '>')\n";
    let source = format!("{messages}raise E(1, '%r' % (x,))\nraise E(wrap('%r' % (x,)))\n");
    let project = Project::with(&[("ruff.toml", "lint.select = ['EM']"), ("a.py", &source)]);
    project.run("--select strings --show-skipped").prints("(EM102)");
    project.run("--select strings --fix").exits(0);
    let others = "raise E(1, f'{x!r}')\nraise E(wrap(f'{x!r}'))\n";
    assert_eq!(project.read("a.py"), format!("{messages}{others}"));
    assert!(fixed(&source, "--select strings").starts_with("raise E(f'{x!r}')\n"));
}

#[test]
fn an_annotated_integer_is_converted_unless_it_is_assumed_to_be_one() {
    let source = "def label(count: int):\n    return '%d items' % count\n";
    assert!(fixed(source, "").contains("f'{int(count)} items'"));
    assert!(fixed(source, "--assume is-integer").contains("f'{count} items'"));
}
