//! The build script.

fn main() {
    // Folders there are embedded whole, so a new file in one needs a new build.
    println!("cargo::rerun-if-changed=assets");
}
