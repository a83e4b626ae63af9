//! Sound through the system's own interface: WASAPI, Core Audio or ALSA.

use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use cpal::ErrorKind;
use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};

use super::{Backend, Failure, Fill, Format, Receive, Stream};

/// The system needs a moment to choose another default device.
const REOPEN_PAUSE: Duration = Duration::from_millis(100);

pub struct Host;

/// Why a device's stream is over.
enum End {
    Failed(cpal::Error),
    Dropped,
}

/// Ends the thread that holds the device's stream.
struct Handle(Sender<End>);

impl Drop for Handle {
    fn drop(&mut self) {
        let _ = self.0.send(End::Dropped);
    }
}

fn format(config: &cpal::StreamConfig) -> Format {
    Format { rate: config.sample_rate, channels: config.channels.into() }
}

/// Sends the first error that a stream does not survive.
fn send_fatal(ends: Sender<End>) -> impl FnMut(cpal::Error) + Send {
    let mut ends = Some(ends);
    move |error| {
        let goes_on = matches!(error.kind(), ErrorKind::Xrun | ErrorKind::DeviceChanged | ErrorKind::RealtimeDenied);
        if !goes_on && let Some(ends) = ends.take() {
            let _ = ends.send(End::Failed(error));
        }
    }
}

fn started(stream: Result<cpal::Stream, cpal::Error>) -> Result<cpal::Stream, String> {
    let stream = stream.map_err(|error| error.to_string())?;
    stream.play().map_err(|error| error.to_string())?;
    Ok(stream)
}

/// Opens the stream again when the default device changes, as when headphones are plugged in or pulled out.
fn follow_default(
    open: impl Fn(Sender<End>) -> Result<cpal::Stream, String> + Send + 'static,
    failure: Failure,
) -> Result<Stream, String> {
    let (sender, ends) = mpsc::channel();
    let mut stream = open(sender.clone())?;
    let handle = Handle(sender.clone());
    let follow = move || -> Result<(), String> {
        while let Ok(End::Failed(error)) = ends.recv() {
            drop(stream);
            if !matches!(error.kind(), ErrorKind::StreamInvalidated | ErrorKind::DeviceNotAvailable) {
                return Err(error.to_string());
            }
            // Only the handle can still send.
            if ends.recv_timeout(REOPEN_PAUSE).is_ok() {
                break;
            }
            stream = open(sender.clone())?;
        }
        Ok(())
    };
    std::thread::spawn(move || {
        if let Err(cause) = follow() {
            let _ = failure.set(cause);
        }
    });
    Ok(Box::new(handle))
}

impl Backend for Host {
    fn name(&self) -> String {
        cpal::default_host().id().name().into()
    }

    fn play(self: Box<Self>, fill: Fill, failure: Failure) -> Result<Stream, String> {
        let fill = Arc::new(Mutex::new(fill));
        let open = move |ends: Sender<End>| {
            let device = cpal::default_host().default_output_device().ok_or("there is no speaker")?;
            let fill = fill.clone();
            started(device.default_output_config().and_then(|config| {
                let format = format(&config.config());
                let fill = move |output: &mut [f32], info: &cpal::OutputCallbackInfo| {
                    let times = info.timestamp();
                    let delay = times.playback.saturating_duration_since(times.callback);
                    let mut fill = fill.lock().unwrap_or_else(PoisonError::into_inner);
                    fill(output, format, delay.as_secs_f64());
                };
                device.build_output_stream(config.config(), fill, send_fatal(ends), None)
            }))
        };
        follow_default(open, failure)
    }

    fn record(self: Box<Self>, receive: Receive, failure: Failure) -> Result<Stream, String> {
        let receive = Arc::new(Mutex::new(receive));
        let open = move |ends: Sender<End>| {
            let device = cpal::default_host().default_input_device().ok_or("there is none")?;
            let receive = receive.clone();
            started(device.default_input_config().and_then(|config| {
                let format = format(&config.config());
                let receive = move |input: &[f32], _: &cpal::InputCallbackInfo| {
                    let mut receive = receive.lock().unwrap_or_else(PoisonError::into_inner);
                    receive(input, format);
                };
                device.build_input_stream(config.config(), receive, send_fatal(ends), None)
            }))
        };
        follow_default(open, failure)
    }
}
