//! Finds its way in the tree of calls, and chooses which copies of functions to record.

use std::collections::{BTreeSet, VecDeque};

use super::{CallPath, Outline, OutlinedFunction};

impl Outline {
    /// From `main` to `path`: each path on the way, with its function.
    pub fn route(&self, path: CallPath) -> Vec<(CallPath, usize)> {
        let mut route = vec![(0, self.functions.len() - 1)];
        loop {
            let (reached, function) = route[route.len() - 1];
            match self.functions[function].calls.iter().rfind(|call| reached + call.offset <= path) {
                Some(call) => route.push((reached + call.offset, call.callee)),
                None => return route,
            }
        }
    }

    pub fn function_at(&self, path: CallPath) -> usize {
        self.route(path).pop().map_or(0, |(_, function)| function)
    }

    /// The paths that the code at a point calls, in this copy of its function.
    pub fn called_at(&self, path: CallPath, point: usize) -> impl Iterator<Item = CallPath> {
        let point = &self.points[point];
        let calls = &self.functions[point.function].calls;
        point.calls.iter().map(move |&call| path + calls[call].offset)
    }

    /// For each function, whether it is wanted or leads to one that is.
    pub(in crate::glsl) fn leads_to(&self, is_wanted: impl Fn(usize) -> bool) -> Vec<bool> {
        let mut leads: Vec<bool> = Vec::new();
        for (index, function) in self.functions.iter().enumerate() {
            leads.push(is_wanted(index) || function.calls.iter().any(|call| leads[call.callee]));
        }
        leads
    }

    /// The copies of a function at or below `start`, in the order of the code.
    pub fn paths_to(&self, wanted: usize, start: CallPath) -> impl Iterator<Item = CallPath> {
        let leads = self.leads_to(|function| function == wanted);
        let mut pending = vec![(start, self.function_at(start))];
        std::iter::from_fn(move || {
            while let Some((path, function)) = pending.pop() {
                if function == wanted {
                    return Some(path);
                }
                let calls = self.functions[function].calls.iter().rev().filter(|call| leads[call.callee]);
                pending.extend(calls.map(|call| (path + call.offset, call.callee)));
            }
            None
        })
    }

    /// How many points there are once every call is inlined.
    pub fn inlined_points(&self) -> usize {
        self.functions.last().map_or(0, |main| main.inlined_points)
    }

    /// Adds a path with its callers.
    pub fn record(&self, recorded: &mut BTreeSet<CallPath>, path: CallPath) {
        let mut pending = self.route(path);
        while let Some((path, function)) = pending.pop() {
            recorded.insert(path);
            let implicit = self.functions[function].calls.iter().filter(|call| call.is_implicit);
            pending.extend(implicit.map(|call| (path + call.offset, call.callee)));
        }
    }

    /// How many points these copies have.
    pub fn point_count(&self, paths: &BTreeSet<CallPath>) -> usize {
        paths.iter().map(|&path| self.functions[self.function_at(path)].points.len()).sum()
    }

    /// As [`Self::record`], if no more than `most` points are then recorded. Says whether it is recorded now.
    pub fn record_within(&self, recorded: &mut BTreeSet<CallPath>, path: CallPath, most: usize) -> bool {
        let mut more = recorded.clone();
        self.record(&mut more, path);
        if more.len() > recorded.len() && self.point_count(&more) > most {
            return false;
        }
        *recorded = more;
        true
    }

    /// How many loops of its callers a copy runs in.
    pub fn loops_around(&self, path: CallPath) -> usize {
        let depth_of_call = |pair: &[(CallPath, usize)]| {
            let caller: &OutlinedFunction = &self.functions[pair[0].1];
            caller.calls.iter().find(|call| pair[0].0 + call.offset == pair[1].0).map_or(0, |call| call.loop_depth)
        };
        self.route(path).windows(2).map(depth_of_call).sum()
    }

    /// Adds the callees of `start` that fit, the nearest first. It leaves out those that would run in more than
    /// `deepest` nested loops, since they could fill the recording.
    pub fn record_ahead(&self, recorded: &mut BTreeSet<CallPath>, start: CallPath, most: usize, deepest: usize) {
        let mut pending = VecDeque::from([(start, self.function_at(start), self.loops_around(start))]);
        while let Some((path, function, depth)) = pending.pop_front() {
            for call in &self.functions[function].calls {
                let depth = depth + call.loop_depth;
                let is_shallow = depth + self.functions[call.callee].loop_depth <= deepest;
                if (call.is_implicit || is_shallow) && self.record_within(recorded, path + call.offset, most) {
                    pending.push_back((path + call.offset, call.callee, depth));
                }
            }
        }
    }
}
