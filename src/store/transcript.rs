//! A recording's blob to the words that Notes heard.

use prost::Message;

use super::proto::{Graph, Map, Scalar};
use crate::base::limits::{ATTACHMENT_TEXT_BYTES, BODY_BYTES};

/// The summary, if Notes made one, then the words in order, a line for each turn of a speaker.
pub fn decode(blob: &[u8]) -> Option<String> {
    if blob.len() > BODY_BYTES {
        return None;
    }
    let graph = Graph::decode(blob).ok()?;
    let mut text = String::new();
    let recording = graph
        .maps_of_type("com.apple.notes.ICTTAudioRecording")
        .next();
    if let Some(recording) = recording {
        for summary in ["topLineSummary", "summary"]
            .iter()
            .filter_map(|key| graph.text(graph.entry(recording, key)?))
        {
            text.extend([&String::from_utf8_lossy(&summary.string), "\n"]);
        }
    }

    let by_take = recording.and_then(|recording| by_take(&graph, recording));
    let segments = by_take
        .filter(|segments| !segments.is_empty())
        .unwrap_or_else(|| by_time(&graph));
    for turn in segments.chunk_by(|a, b| a.speaker == b.speaker) {
        for (index, segment) in turn.iter().enumerate() {
            if text.len() > ATTACHMENT_TEXT_BYTES {
                return Some(text);
            }
            let ends_turn = index + 1 == turn.len();
            text.push_str(segment.text.trim());
            text.push(if ends_turn { '\n' } else { ' ' });
        }
    }
    Some(text)
}

/// Each take counts its time from 0, so only the recording's own lists give the order.
fn by_take<'a>(graph: &'a Graph, recording: &'a Map) -> Option<Vec<Segment<'a>>> {
    let members = |map: &'a Map, key| graph.in_order(graph.object(graph.entry(map, key)?)?);
    let takes = members(recording, "fragments")?
        .into_iter()
        .filter_map(|take| graph.map(take));
    let words = takes
        .filter_map(|take| members(take, "transcript"))
        .flatten();
    // A damaged graph could list one long take many times.
    let words = words.take(graph.objects.len());
    Some(
        words
            .filter_map(|word| Segment::of(graph, graph.map(word)?))
            .collect(),
    )
}

fn by_time(graph: &Graph) -> Vec<Segment<'_>> {
    let maps = graph.maps_of_type("com.apple.notes.ICTTTranscriptSegment");
    let mut segments: Vec<Segment> = maps.filter_map(|map| Segment::of(graph, map)).collect();
    segments.sort_by(|a, b| a.time.total_cmp(&b.time));
    segments
}

/// A word or a few, as Notes heard them.
struct Segment<'a> {
    time: f64,
    speaker: Option<&'a str>,
    text: &'a str,
}

impl<'a> Segment<'a> {
    fn of(graph: &'a Graph, map: &Map) -> Option<Self> {
        let string = |key| graph.string(graph.entry(map, key)?);
        let timestamp = graph.entry(map, "timestamp")?;
        let Scalar::Double(time) = graph.scalar(timestamp, "doubleValue")? else {
            return None;
        };
        Some(Self {
            time: *time,
            speaker: string("speaker"),
            text: string("text")?,
        })
    }
}
