//! JSON as the XML of a property list.

use std::fmt::Write;

use serde_json::Value;

pub fn xml(value: &Value) -> String {
    let mut xml =
        String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<plist version=\"1.0\">\n");
    write_value(&mut xml, value);
    xml + "</plist>\n"
}

fn write_value(xml: &mut String, value: &Value) {
    let _ = match value {
        Value::Null => Ok(()),
        Value::Bool(flag) => writeln!(xml, "<{flag}/>"),
        Value::Number(number) => writeln!(xml, "<integer>{number}</integer>"),
        Value::String(text) => writeln!(xml, "<string>{}</string>", html_escape::encode_text(text)),
        Value::Array(items) => {
            xml.push_str("<array>\n");
            items.iter().for_each(|item| write_value(xml, item));
            writeln!(xml, "</array>")
        }
        Value::Object(fields) => {
            xml.push_str("<dict>\n");
            for (key, field) in fields {
                let _ = writeln!(xml, "<key>{key}</key>");
                write_value(xml, field);
            }
            writeln!(xml, "</dict>")
        }
    };
}
