//! Apple's Vision. `self-test` tries it.

use itertools::Itertools;
use objc2::AnyThread;
use objc2_foundation::{NSArray, NSData, NSDictionary};
use objc2_vision::{VNImageRequestHandler, VNRecognizeTextRequest, VNRequest};

use crate::note::FileState;

pub fn is_available() -> bool {
    true
}

pub fn recognise(picture: Vec<u8>) -> Result<String, FileState> {
    let request = VNRecognizeTextRequest::new();
    if objc2::available!(macos = 13.0) {
        request.setAutomaticallyDetectsLanguage(true);
    }
    let handler = VNImageRequestHandler::initWithData_options(
        VNImageRequestHandler::alloc(),
        &NSData::with_bytes(&picture),
        &NSDictionary::new(),
    );
    let requests = NSArray::<VNRequest>::from_slice(&[&request]);
    handler
        .performRequests_error(&requests)
        .map_err(|_| FileState::Damaged)?;
    let lines = request.results().unwrap_or_default().to_vec();
    let best = lines
        .iter()
        .filter_map(|line| line.topCandidates(1).firstObject());
    Ok(best.map(|text| text.string().to_string()).join("\n"))
}
