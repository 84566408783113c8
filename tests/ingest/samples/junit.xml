<?xml version="1.0" encoding="utf-8"?>
<testsuites><testsuite name="pytest" hostname="node-1" time="9.9" timestamp="2025-03-13T10:00:00">
  <testcase classname="tests.test_io" name="test_read[größe]" time="1.250"><system-out>&lt;ok&gt;</system-out></testcase>
  <testcase time='0.5' name='test_write' classname='tests.test_io'><failure message="assert 1 == 2"/></testcase>
</testsuite></testsuites>
