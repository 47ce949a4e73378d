<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="clrepro regress">
{{#suites}}
  <testsuite name="{{name}}" tests="{{tests}}" failures="{{failures}}" errors="{{errors}}" skipped="{{skips}}">
{{#runs}}
    <testcase classname="{{case}}" name="{{variant}}" time="{{seconds}}">
{{#is_failure}}
      <failure type="{{outcome}}" message="{{status}}: {{summary}}">{{signature}}
{{detail}}</failure>
{{/is_failure}}
{{#is_error}}
      <error type="broken" message="{{summary}}"/>
{{/is_error}}
{{#is_skip}}
      <skipped message="{{status}}: {{summary}}"/>
{{/is_skip}}
{{#is_remark}}
      <system-out>{{status}}: {{summary}}</system-out>
{{/is_remark}}
    </testcase>
{{/runs}}
  </testsuite>
{{/suites}}
{{#gaps}}
  <testsuite name="incomplete" tests="1" failures="0" errors="1" skipped="0">
    <testcase classname="incomplete" name="{{.}}"><error type="incomplete" message="{{.}}"/></testcase>
  </testsuite>
{{/gaps}}
</testsuites>
