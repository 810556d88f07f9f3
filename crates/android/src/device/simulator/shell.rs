//! The device's shell: quoting, `;`, `&&`, `||`, pipes into `grep`, and `$?`. It runs nothing on the host.

use std::{
    io::{self, Write},
    thread,
    time::Duration,
};

use regex::Regex;

use super::{
    activities, logcat, monkey, packages,
    phone::Phone,
    player,
    screen::{CLICK, LONG_CLICK, SWIPE},
    system,
};

/// What a command printed, as it succeeded or failed.
pub type Answer = Result<String, String>;

/// A command's arguments, from which options are taken out as they are read.
pub struct Words<'a>(pub Vec<&'a str>);

impl<'a> Words<'a> {
    pub fn flag(&mut self, name: &str) -> bool {
        self.0.iter().position(|&word| word == name).map(|at| self.0.remove(at)).is_some()
    }

    pub fn value(&mut self, name: &str) -> Option<&'a str> {
        let at = self.0.windows(2).position(|pair| pair[0] == name)?;
        self.0.drain(at..at + 2).next_back()
    }
}

pub struct Shell<'a> {
    pub phone: &'a Phone,
    pub out: &'a mut dyn Write,
    /// Standard error, if the connection keeps it apart. What a command prints as it fails goes there.
    pub err: Option<&'a mut dyn Write>,
    pub is_connected: &'a dyn Fn() -> bool,
}

impl Shell<'_> {
    /// Runs a line, and returns its exit status.
    pub fn run(&mut self, line: &str) -> io::Result<u8> {
        let (mut status, mut output) = (0, String::new());
        for (operator, command) in commands(line) {
            let input = std::mem::take(&mut output);
            if operator != "|" {
                self.out.write_all(input.as_bytes())?;
            }
            if operator == "&&" && status != 0 || operator == "||" && status == 0 {
                continue;
            }
            let command = if command.contains('\'') {
                command.to_owned()
            } else {
                command.replace("$?", &status.to_string())
            };
            let words = shlex::split(&command).unwrap_or_else(|| vec![command]);
            let is_merged = words.iter().any(|word| word == "2>&1");
            self.err.take_if(|_| words == ["exec", "2>&1"]);
            let words: Vec<_> =
                words.iter().map(String::as_str).filter(|word| !word.starts_with("2>")).collect();
            (status, output) = self.execute(&words, &input)?.map_or_else(|said| (1, said), |said| (0, said));
            if let Some(err) = self.err.as_mut().filter(|_| status != 0 && !is_merged) {
                err.write_all(std::mem::take(&mut output).as_bytes())?;
            }
        }
        self.out.write_all(output.as_bytes()).map(|()| status)
    }

    fn execute(&mut self, words: &[&str], input: &str) -> io::Result<Answer> {
        let (phone, rest) = (self.phone, |from: usize| Words(words[from..].to_vec()));
        if let Some(answer) = player::shell(phone, words) {
            return Ok(answer);
        }
        Ok(match *words {
            ["exec" | "toybox", ref command @ ..] => return self.execute(command, input),
            ["logcat", ..] => return logcat::logcat(phone, rest(1), self.out, self.is_connected),
            ["log", ..] => logcat::log(phone, rest(1)),
            ["monkey", ..] => monkey::run(phone, rest(1)),
            [_, "app_process", ..] | ["am", "instrument", ..] => {
                while (self.is_connected)() {
                    thread::sleep(Duration::from_millis(100));
                }
                Ok(String::new())
            }
            ["cmd", "statusbar", "click-tile", tile] => activities::click_tile(phone, tile),
            ["am", verb, ..] => activities::am(phone, verb, rest(2)),
            ["cmd", "activity", verb, ..] => activities::am(phone, verb, rest(3)),
            ["content", verb, ..] => activities::content(phone, verb, rest(2)),
            ["pm", verb, ..] => packages::pm(phone, verb, rest(2)),
            ["cmd", "package", verb, ..] => packages::pm(phone, verb, rest(3)),
            ["input", ref gesture @ ..] => self.input(gesture),
            ["echo", ref text @ ..] => Ok(text.join(" ") + "\n"),
            ["grep", .., pattern] => {
                let pattern = Regex::new(pattern).ok();
                let lines = input
                    .split_inclusive('\n')
                    .filter(|line| pattern.as_ref().is_some_and(|pattern| pattern.is_match(line)));
                Some(lines.collect::<String>()).filter(|found| !found.is_empty()).ok_or(String::new())
            }
            ["rm", ref paths @ ..] => {
                phone.state().files.retain(|path, _| !paths.contains(&path.as_str()));
                Ok(String::new())
            }
            // uiautomator2 gets no checksum of its server here, so it copies the server to the device again.
            [] | ["true" | "export" | "sleep" | "md5sum", ..] => Ok(String::new()),
            [name, ..] => system::run(phone, words)
                .unwrap_or_else(|| Err(format!("/system/bin/sh: {name}: inaccessible or not found\n"))),
        })
    }

    fn input(&self, words: &[&str]) -> Answer {
        let mut state = self.phone.state();
        let height = |y: &str| {
            y.parse::<f64>().map(|y| y as u32).map_err(|_| format!("Error: Invalid arguments: {y}\n"))
        };
        match *words {
            ["keyevent", ref keys @ ..] => {
                keys.iter().filter(|key| !key.starts_with("--")).for_each(|key| state.press(key))
            }
            ["tap", _, y] => state.touch(height(y)?, CLICK),
            ["swipe", x, y, to_x, to_y, ..] => {
                state.touch(height(y)?, if (x, y) == (to_x, to_y) { LONG_CLICK } else { SWIPE })
            }
            _ => return Err("Error: Unknown command\n".into()),
        }
        Ok(String::new())
    }
}

/// Cuts a line at the operators outside quotes. Each command comes with the operator before it.
fn commands(line: &str) -> Vec<(&str, &str)> {
    let (mut commands, mut operator, mut start, mut quote) = (Vec::new(), ";", 0, None);
    let mut bytes = line.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match (byte, quote) {
            (b'\\', None | Some(b'"')) => drop(bytes.next()),
            (b'\'' | b'"', None) => quote = Some(byte),
            (_, Some(open)) => quote = quote.filter(|_| byte != open),
            _ if at < start => {}
            _ => {
                let rest = &line.as_bytes()[at..];
                if let Some(next) =
                    ["&&", "||", "|", ";", "\n"].into_iter().find(|next| rest.starts_with(next.as_bytes()))
                {
                    commands.push((operator, &line[start..at]));
                    (operator, start) = (next, at + next.len());
                }
            }
        }
    }
    commands.push((operator, &line[start..]));
    commands
}
