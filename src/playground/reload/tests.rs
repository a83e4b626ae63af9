use super::*;

const SIZE: UVec2 = UVec2::new(30, 20);
const FILES: u64 = 7;
const SLOW: Option<Duration> = Some(Duration::from_millis(200));
const SAVE: FrameChange = FrameChange { is_saved: true, is_dragged: false, is_debugged: false };
const ADOPT: BuildAction = BuildAction::Adopt { warm_up: true };

fn exact(id: usize) -> Option<Compiled> {
    Some(Compiled { id: PipelineId(id), is_exact: true })
}

fn preview(id: usize) -> Option<Compiled> {
    Some(Compiled { id: PipelineId(id), is_exact: false })
}

fn full(id: usize) -> FrameRequest {
    FrameRequest { pipeline: PipelineId(id), size: SIZE, is_low_resolution: false, is_debugged: false }
}

fn low(id: usize) -> FrameRequest {
    FrameRequest { is_low_resolution: true, ..full(id) }
}

fn save(reload: &mut Reload, compiled: Option<Compiled>) -> BuildAction {
    reload.saved();
    reload.built(compiled, true, || FILES)
}

/// Returns what is precompiled after the frame.
fn draw(reload: &mut Reload, request: FrameRequest, pixel_time: Option<Duration>) -> Option<Shaders> {
    assert_eq!(reload.frame_requested(request), RequestAction::Draw);
    let action = reload.frame_done(pixel_time);
    assert!(action.deliver && action.precompile.is_none_or(|precompile| precompile.size == SIZE));
    action.precompile.map(|precompile| precompile.shaders)
}

/// With one frame of pipeline 1 drawn.
fn showing(pixel_time: Option<Duration>) -> Reload {
    let mut reload = Reload::default();
    assert_eq!(save(&mut reload, exact(1)), ADOPT);
    let low_resolution = pixel_time.is_some();
    assert_eq!(draw(&mut reload, full(1), pixel_time), Some(Shaders::Preview { low_resolution }));
    reload
}

#[test]
fn only_a_good_build_of_changed_files_replaces_the_pipeline() {
    let mut reload = showing(None);
    assert_eq!(save(&mut reload, None), BuildAction::ReportErrors);
    assert_eq!(reload.built(exact(2), false, || FILES), BuildAction::Ignore);
    assert_eq!(draw(&mut reload, full(1), None), None);
    assert_eq!(save(&mut reload, exact(3)), ADOPT);
    assert_eq!(reload.frame_requested(full(1)), RequestAction::Ignore);
    assert_eq!(reload.frame_requested(full(3)), RequestAction::Draw);
}

#[test]
fn the_last_full_frame_decides_on_preview_shaders() {
    assert_eq!(Reload::default().preview_policy(), PreviewPolicy::None);
    assert_eq!(showing(None).preview_policy(), PreviewPolicy::Numbers);
    let mut reload = showing(SLOW);
    draw(&mut reload, low(1), None);
    assert_eq!(reload.preview_policy(), PreviewPolicy::Always);
    draw(&mut reload, FrameRequest { is_debugged: true, ..full(1) }, SLOW);
    assert_eq!(reload.preview_policy(), PreviewPolicy::None);
}

#[test]
fn only_a_change_to_a_slow_picture_is_shown_at_low_resolution() {
    let reload = showing(SLOW);
    let drag = FrameChange { is_dragged: true, ..FrameChange::default() };
    let scales = |milliseconds| {
        let reload = showing(Some(Duration::from_millis(milliseconds)));
        [SAVE, drag].map(|change| reload.low_resolution(change))
    };
    assert_eq!(
        [scales(40), scales(200), scales(1000)],
        [[Some(0.25), None], [Some(0.2), Some(0.25)], [Some(0.125); 2]]
    );
    let mut quick = showing(None);
    draw(&mut quick, full(1), Some(Duration::from_millis(10)));
    assert_eq!((quick.low_resolution(SAVE), quick.preview_policy()), (None, PreviewPolicy::Numbers));
    assert_eq!(reload.low_resolution(FrameChange::default()), None);
    assert_eq!(reload.low_resolution(FrameChange { is_debugged: true, ..SAVE }), None);
    assert_eq!(showing(None).low_resolution(SAVE), None);
}

#[test]
fn a_failure_is_reported_only_at_full_resolution() {
    let mut reload = showing(SLOW);
    assert_eq!(reload.frame_requested(low(1)), RequestAction::Draw);
    assert!(!reload.frame_failed().deliver);
    assert_eq!(reload.low_resolution(SAVE), None);
    assert_eq!(reload.frame_requested(full(1)), RequestAction::Draw);
    assert!(reload.frame_failed().deliver);
}

#[test]
fn a_preview_shader_is_replaced_after_its_first_frame() {
    let mut reload = showing(SLOW);
    assert_eq!(save(&mut reload, preview(2)), ADOPT);
    assert_eq!(draw(&mut reload, low(2), None), Some(Shaders::Exact));
    assert_eq!(draw(&mut reload, full(2), SLOW), None);
    assert_eq!(reload.precompiled(PipelineId(2)), PrecompiledAction::BuildExact);
    assert_eq!(reload.exact_built(exact(3)), BuildAction::Adopt { warm_up: false });
    assert!(!reload.is_first_frame_due());
    assert_eq!(reload.frame_requested(full(2)), RequestAction::Ignore);
    assert_eq!(draw(&mut reload, full(3), SLOW), Some(Shaders::Preview { low_resolution: true }));
}

#[test]
fn a_newer_save_overtakes_the_exact_build_but_a_broken_one_does_not() {
    let mut reload = showing(None);
    save(&mut reload, preview(2));
    draw(&mut reload, full(2), None);
    save(&mut reload, None);
    assert_eq!(reload.precompiled(PipelineId(2)), PrecompiledAction::BuildExact);
    assert_eq!(reload.exact_built(None), BuildAction::ReportErrors);
    assert_eq!(reload.frame_requested(full(2)), RequestAction::Draw);
    save(&mut reload, preview(3));
    assert_eq!(reload.precompiled(PipelineId(2)), PrecompiledAction::Ignore);
}

#[test]
fn a_first_frame_is_due_until_it_is_drawn_or_the_window_is_hidden() {
    let mut reload = showing(None);
    assert!(!reload.is_first_frame_due());
    save(&mut reload, preview(2));
    assert!(reload.is_first_frame_due());
    reload.request_timed_out();
    assert!(!reload.is_first_frame_due());
    assert_eq!(draw(&mut reload, full(2), None), Some(Shaders::Exact));
    reload.request_timed_out();
    assert_eq!(draw(&mut reload, full(2), None), None);
}

#[test]
fn after_a_reset_nothing_is_drawn_until_a_save() {
    let mut reload = showing(SLOW);
    reload.reset(Diagnostic::error("mend it"), Some(FILES));
    assert_eq!(reload.built(exact(2), true, || FILES), BuildAction::Adopt { warm_up: false });
    let refusal = RequestAction::Refuse(Diagnostic::error("mend it, and save to run it again"));
    assert_eq!(reload.frame_requested(full(2)), refusal);
    assert_eq!(reload.built(exact(3), false, || FILES), BuildAction::Ignore);

    // A save that changes nothing counts, since another program may have caused the reset.
    reload.saved();
    assert_eq!(reload.built(exact(4), false, || FILES), ADOPT);
    assert_eq!(reload.frame_requested(full(4)), RequestAction::Draw);
}

#[test]
fn a_save_that_fails_does_not_let_the_pipeline_that_hung_run() {
    let mut reload = showing(None);
    reload.reset(Diagnostic::error("mend it"), Some(FILES));
    reload.built(exact(2), true, || FILES);
    assert_eq!(save(&mut reload, None), BuildAction::ReportErrors);
    assert!(matches!(reload.frame_requested(full(2)), RequestAction::Refuse(_)));
    assert_eq!(save(&mut reload, exact(3)), ADOPT);
    assert_eq!(reload.refusal(), None);
}

#[test]
fn a_save_during_a_reset_is_not_missed() {
    let mut reload = showing(None);
    reload.reset(Diagnostic::error("mend it"), Some(FILES));
    assert_eq!(reload.built(exact(2), true, || FILES + 1), ADOPT);
    assert_eq!(reload.frame_requested(full(2)), RequestAction::Draw);
}

#[test]
fn an_overtaken_workers_pipeline_is_not_drawn() {
    let mut reload = showing(SLOW);
    reload.overtaken();
    assert_eq!(reload.frame_requested(full(1)), RequestAction::Ignore);
    assert_eq!(reload.precompiled(PipelineId(1)), PrecompiledAction::Ignore);
    assert_eq!(save(&mut reload, exact(2)), ADOPT);
    assert_eq!(reload.frame_requested(full(2)), RequestAction::Draw);
}

#[test]
fn another_project_starts_afresh() {
    let mut reload = showing(SLOW);
    reload.opened();
    assert_eq!((reload.preview_policy(), reload.low_resolution(SAVE)), (PreviewPolicy::None, None));
    assert_eq!(reload.frame_requested(full(1)), RequestAction::Ignore);
}
