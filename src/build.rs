//! The build script.

fn main() {
    // Folders there are embedded whole, so a new file in one needs a new build.
    println!("cargo::rerun-if-changed=assets");
    // The time zone tables hold tens of thousands of pointers. Relocating them at every start would be a tenth of
    // the time of a search.
    if std::env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
