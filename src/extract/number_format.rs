//! A number as Excel shows it.

use std::collections::HashMap;

use ssfmt::{DateSystem, FormatOptions, NumberFormat};

/// Excel spells these as the computer's region does, which no file says.
const REGIONAL: [(u32, &str); 6] = [
    (5, "#,##0"),
    (6, "#,##0"),
    (7, "#,##0.00"),
    (8, "#,##0.00"),
    (14, "yyyy-mm-dd"),
    (22, "yyyy-mm-dd hh:mm"),
];

/// Of one workbook.
#[derive(Default)]
pub struct NumberFormats {
    by_style: HashMap<u32, Shown>,
    options: FormatOptions,
}

struct Shown {
    format: NumberFormat,
    /// A date is also given in full, as people search for it.
    full_date: Option<NumberFormat>,
}

impl NumberFormats {
    pub fn count_days_from_1904(&mut self) {
        self.options.date_system = DateSystem::Date1904;
    }

    /// `code` is there if the workbook defines the format itself.
    pub fn add(&mut self, style: u32, id: u32, code: Option<&str>) {
        let regional = || Some(REGIONAL.iter().find(|(own, _)| *own == id)?.1);
        let Some(code) = code
            .or_else(regional)
            .or_else(|| ssfmt::format_code_from_id(id))
        else {
            return;
        };
        if let Ok(format) = NumberFormat::parse(code)
            && !["general", "@"].contains(&code.to_lowercase().as_str())
        {
            let has_day = format.is_date_format()
                && code.contains(['y', 'Y', 'd', 'D'])
                && !code.contains("[h");
            let full_date = NumberFormat::parse("yyyy-mm-dd").ok().filter(|_| has_day);
            self.by_style.insert(style, Shown { format, full_date });
        }
    }

    pub fn show(&self, number: f64, style: u32) -> String {
        let Some(Shown { format, full_date }) = self.by_style.get(&style) else {
            return in_full(number);
        };
        let shown = format.format(number, &self.options);
        match full_date
            .as_ref()
            .map(|full| full.format(number, &self.options))
        {
            Some(date) if !shown.contains(&date) => format!("{shown} ({date})"),
            _ => shown,
        }
    }
}

/// To Excel's 15 digits. Its own "General" would cut a phone number short.
fn in_full(number: f64) -> String {
    format!("{number:.14e}")
        .parse()
        .unwrap_or(number)
        .to_string()
}
