// Each work-item counts its share of `records` in a row of local memory, and writes the row out as a column.
kernel void histogram(global int *records, int items, int record_count, int bins, global int *counts,
                      local int *rows) {
  const int item = get_global_id(0);
  const int row = get_local_id(0) * bins;

  // An optimiser turns this loop into a call of llvm.memset.
  for (int bin = 0; bin < bins; ++bin) rows[row + bin] = 0;

  for (int record = item; record < record_count; record += items) ++rows[row + records[record]];
  for (int bin = 0; bin < bins; ++bin) counts[bin * items + item] = rows[row + bin];
}
