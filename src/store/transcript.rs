//! A recording's blob to the words that Notes heard.

use prost::Message;

use super::proto::{Graph, Scalar};
use crate::base::limits::{ATTACHMENT_TEXT_BYTES, BODY_BYTES};

/// The summary, if Notes made one, then the words in order, a line for each turn of a speaker.
pub fn decode(blob: &[u8]) -> Option<String> {
    let graph = (blob.len() <= BODY_BYTES).then(|| Graph::decode(blob).ok())??;
    let mut text = String::new();
    if let Some(recording) = graph
        .maps_of_type("com.apple.notes.ICTTAudioRecording")
        .next()
    {
        for summary in ["topLineSummary", "summary"]
            .iter()
            .filter_map(|key| graph.text(graph.entry(recording, key)?))
        {
            text.extend([&String::from_utf8_lossy(&summary.string), "\n"]);
        }
    }

    let mut words: Vec<(f64, Option<&str>, &str)> = graph
        .maps_of_type("com.apple.notes.ICTTTranscriptSegment")
        .filter_map(|segment| {
            let string = |key| graph.string(graph.entry(segment, key)?);
            let Scalar::Double(time) =
                graph.scalar(graph.entry(segment, "timestamp")?, "doubleValue")?
            else {
                return None;
            };
            Some((*time, string("speaker"), string("text")?))
        })
        .collect();
    words.sort_by(|a, b| a.0.total_cmp(&b.0));
    for turn in words.chunk_by(|a, b| a.1 == b.1) {
        for (index, (_, _, word)) in turn.iter().enumerate() {
            if text.len() > ATTACHMENT_TEXT_BYTES {
                return Some(text);
            }
            text.extend([
                word.trim(),
                if index + 1 == turn.len() { "\n" } else { " " },
            ]);
        }
    }
    Some(text)
}
