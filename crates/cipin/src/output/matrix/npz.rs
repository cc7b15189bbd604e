//! SciPy's sparse format: a zip of five NumPy arrays.

use std::io::{self, BufReader, Seek, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::Result;
use crate::output::new_file::NewFile;
use crate::vectors::{MatrixRows, Shape};

pub(super) fn write(rows: &MatrixRows, file: &mut NewFile) -> Result {
    let Shape {
        rows: height,
        columns,
        entries,
    } = rows.shape();
    let temp = || {
        rows.runner
            .temp_dir
            .as_ref()
            .map_or_else(tempfile::tempfile, tempfile::tempfile_in)
    };
    let (mut indices, mut indptr) = (temp()?, temp()?);
    let mut zip = ZipWriter::new_stream(file);
    let begin = |zip: &mut ZipWriter<_>, name: &str, kind: &str, shape: String| {
        // Weights hardly compress, and trying would take longer than all the rest.
        let options = SimpleFileOptions::default()
            .compression_method(CompressionMethod::Stored)
            .large_file(true);
        zip.start_file(format!("{name}.npy"), options)?;
        let header = format!("{{'descr': '{kind}', 'fortran_order': False, 'shape': ({shape}), }}");
        // NumPy's mark, version 1.0, and the header's length: 118 bytes, which pads the whole to 128.
        zip.write_all(b"\x93NUMPY\x01\x00\x76\x00")
            .and_then(|()| writeln!(zip, "{header:117}"))
    };
    begin(&mut zip, "format", "|S3", String::new())?;
    zip.write_all(b"csr")?;
    begin(&mut zip, "shape", "<i8", "2,".into())?;
    zip.write_all(
        [height, columns.into()]
            .map(u64::to_le_bytes)
            .as_flattened(),
    )?;

    // A zip takes one member at a time, so the largest array goes straight in and the other two wait.
    begin(&mut zip, "data", "<f8", format!("{entries},"))?;
    indptr.write_all(&0i64.to_le_bytes())?;
    let mut written = 0;
    let to_bytes = |_: &_, band: crate::Matrix| {
        let data: Vec<_> = band.data.into_iter().map(f64::to_le_bytes).collect();
        let columns: Vec<_> = band.indices.into_iter().map(i32::to_le_bytes).collect();
        Ok((data, columns, band.indptr))
    };
    rows.stream(to_bytes, |(data, columns, ends)| {
        let ends: Vec<_> = ends[1..]
            .iter()
            .map(|end| (written + end).to_le_bytes())
            .collect();
        zip.write_all(data.as_flattened())?;
        indices.write_all(columns.as_flattened())?;
        indptr.write_all(ends.as_flattened())?;
        written += data.len() as i64;
        Ok(())
    })?;
    for (name, kind, len, mut array) in [
        ("indices", "<i4", entries, indices),
        ("indptr", "<i8", height + 1, indptr),
    ] {
        begin(&mut zip, name, kind, format!("{len},"))?;
        array.rewind()?;
        io::copy(&mut BufReader::with_capacity(512 << 10, array), &mut zip)?;
    }
    zip.finish().map_err(io::Error::from)?;
    Ok(())
}
