//! Sound through the system's own interface: WASAPI, Core Audio or ALSA.

use cpal::ErrorKind;
use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};

use super::{Backend, Failure, Fill, Format, Receive, Stream};

pub struct Host;

fn format(config: &cpal::StreamConfig) -> Format {
    Format { rate: config.sample_rate, channels: config.channels.into() }
}

/// A stream goes on after any other error, such as a buffer that came late.
fn keep_fatal(failure: Failure) -> impl FnMut(cpal::Error) + Send {
    move |error| {
        if matches!(error.kind(), ErrorKind::DeviceNotAvailable | ErrorKind::StreamInvalidated) {
            failure.get_or_init(|| error.to_string());
        }
    }
}

fn started(stream: Result<cpal::Stream, cpal::Error>) -> Result<Stream, String> {
    let stream = stream.map_err(|error| error.to_string())?;
    stream.play().map_err(|error| error.to_string())?;
    Ok(Box::new(stream))
}

impl Backend for Host {
    fn name(&self) -> String {
        cpal::default_host().id().name().into()
    }

    fn play(self: Box<Self>, mut fill: Fill, failure: Failure) -> Result<Stream, String> {
        let device = cpal::default_host().default_output_device().ok_or("there is no speaker")?;
        started(device.default_output_config().and_then(|config| {
            let format = format(&config.config());
            let fill = move |output: &mut [f32], _: &cpal::OutputCallbackInfo| fill(output, format, 0.0);
            device.build_output_stream(config.config(), fill, keep_fatal(failure), None)
        }))
    }

    fn record(self: Box<Self>, mut receive: Receive, failure: Failure) -> Result<Stream, String> {
        let device = cpal::default_host().default_input_device().ok_or("there is none")?;
        started(device.default_input_config().and_then(|config| {
            let format = format(&config.config());
            let receive = move |input: &[f32], _: &cpal::InputCallbackInfo| receive(input, format);
            device.build_input_stream(config.config(), receive, keep_fatal(failure), None)
        }))
    }
}
