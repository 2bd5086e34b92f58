# Written by benchmarks/fit_times.py. `Figures` in chips.py says what each one is.
'2201':
  figures:
    launch_us: 2.05
    core_start_us: 0.172
    issue: 11.4
    sync_issue: 3.9
    event_latency: 17.0
    flag_latency: 606.0
    transfer_start: 16.5
    l2_latency: 125.0
    hbm_latency: 248.0
    cube_request: 5.18
    vector_request: 6.22
    in_flight: 41.0
    shared_line: 0.127
    write_request: 6.44
    hbm_share: 0.823
    write_back: 1.51
    l2_share: 0.946
    l2_usable: 0.889
    vector_start: 10.2
  accuracy:
    points: 49
    kernels: 10
    median_error: 0.091
    worst_error: 0.587
'3510':
  figures:
    launch_us: 2.0
    core_start_us: 0.0831
    issue: 10.1
    sync_issue: 3.99
    event_latency: 25.6
    flag_latency: 500.0
    transfer_start: 36.2
    l2_latency: 288.0
    hbm_latency: 268.0
    cube_request: 3.94
    vector_request: 4.21
    in_flight: 170.0
    shared_line: 0.121
    write_request: 6.07
    hbm_share: 1.02
    write_back: 1.3
    l2_share: 0.935
    l2_usable: 0.9
    vector_start: 10.0
  accuracy:
    points: 39
    kernels: 11
    median_error: 0.022
    worst_error: 0.457
