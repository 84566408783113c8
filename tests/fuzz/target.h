/*
 * One fuzz target for every reader. An input is a file's content, after these optional parts:
 *
 *     #!NAME           a first line: the file's name. With the name "events", the content is wrapped as one
 *                      TensorBoard record, since a fuzzer cannot guess checksums
 *     YAML, then %%%   a `read` section, or else the settings for --with, ended by that line
 *
 * It aborts if a reading breaks a promise of ingest.h, or does not survive being written and read again.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
