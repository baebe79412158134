//! Where the report goes, and what the terminal shows meanwhile.

use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use anstream::stream::RawStream;
use anstream::{AutoStream, StripStream};
use anyhow::Context;
use clap::ColorChoice;
use hooks_analyzer::report::{Format, Report, printable, write_summary};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::Arguments;

/// A shorter scan shows no progress bar.
const LONG_SCAN: Duration = Duration::from_millis(400);
const BUFFER_BYTES: usize = 64 << 10;

pub(super) fn deliver(arguments: &Arguments, report: &Report) -> anyhow::Result<()> {
    let format = arguments.format();
    let write = |format, out: &mut dyn Write| match format {
        Format::Human if arguments.summary => write_summary(report, out),
        _ => report.write(format, out),
    };
    // Only the human form has colour codes.
    let color = |format| if format == Format::Human { arguments.color } else { ColorChoice::Always };
    if let Some(path) = &arguments.output {
        let written = File::create(path).and_then(|file| print(file, color(format), |out| write(format, out)));
        written.with_context(|| format!("cannot write {}", path.display()))?;
    }
    let shown = if arguments.output.is_some() { Format::Human } else { format };
    if shown != Format::Human || !arguments.quiet {
        print(io::stdout(), color(shown), |out| write(shown, out))?;
    }
    if shown != Format::Human && arguments.summary {
        print(io::stderr(), arguments.color, |out| write_summary(report, out))?;
    }
    Ok(())
}

pub(super) fn warn(arguments: &Arguments, text: &str) {
    if !arguments.quiet {
        _ = writeln!(io::stderr(), "warning: {}", printable(text));
    }
}

/// Shows a bar once the scan has taken a while, and clears it when dropped.
pub(super) fn progress(arguments: &Arguments) -> impl Fn(usize, usize) + Sync + use<> {
    let (is_wanted, start, bar) = (!arguments.quiet && io::stderr().is_terminal(), Instant::now(), OnceLock::new());
    move |done, total| {
        if is_wanted && start.elapsed() > LONG_SCAN {
            let style = || ProgressStyle::with_template("{bar:40} {human_pos} of {human_len} files");
            let new = || ProgressBar::new(total as u64).with_style(style().unwrap_or(ProgressStyle::default_bar()));
            let bar = bar.get_or_init(|| new().with_finish(ProgressFinish::AndClear));
            bar.set_length(total as u64);
            bar.set_position(done as u64);
        }
    }
}

/// A reader that has seen enough, such as `head`, is no failure.
fn print(
    stream: impl RawStream + 'static,
    color: ColorChoice,
    write: impl Fn(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let is_colored = match color {
        ColorChoice::Auto => AutoStream::choice(&stream) != anstream::ColorChoice::Never,
        chosen => chosen == ColorChoice::Always,
    };
    let mut out: Box<dyn Write> = Box::new(BufWriter::with_capacity(BUFFER_BYTES, stream));
    if !is_colored {
        out = Box::new(StripStream::new(out));
    }
    write(&mut out)
        .and_then(|()| out.flush())
        .or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}
