//! Tests of the real binary. Each has a home folder and a workspace of its own.
#![cfg(unix)]

mod sandbox;

mod accuracy;

mod agents;

mod budget;

mod layouts;

mod odd_files;

mod review;

mod safety;

mod ui;
