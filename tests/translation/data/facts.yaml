# A Chinese text, a right translation, a wrong one, and words that the reason has to hold.
inline code: [默认值为 `Chip_91`。, The default is `Chip_91`., The default is `Chip_92`., Chip_92]
code dropped: [先调用 `Setup` 再运行。, Call Setup and then run it., Prepare and then run it., Setup]
operator in code: [偏移为 `a + b`。, The offset is `a+b`., The offset is `a - b`., a - b]
formula: [面积为 $w × h$。, The area is $w \times h$., The area is $w \times d$., formula]
name: [CopyTile负责搬运。, CopyTile moves the data., CopyTiles2 moves the data., CopyTile]
name with a space: [适用于BoardX2。, It applies to Board X2., It applies to Board X3., BoardX2]
abbreviation: [结果写入GM。, The result is written to Global Memory., The result is written to UB., UB]
type: [输入类型为half。, The input type is half., The input type is float., float]
number: [最多只能使用 32 个核。, It can use at most 32 cores., It can use at most 8 cores., "32"]
number repeated: [8行8列共64个元素。, 8 rows and 8 columns make 64 elements., 8 rows and 64 columns make 64 elements., "64"]
number added: [请等待任务结束。, Wait for the task to end., Wait 30 s for the task to end., "30"]
number in words: [最多支持3个输入。, At most three inputs are supported., At most four inputs are supported., four]
ordinal: [第1个参数为输入。, The first parameter is the input., The second parameter is the input., second]
numeral: [最多支持三个输入。, At most 3 inputs are supported., At most five inputs are supported., five]
long numeral: [共有二十四个核。, There are twenty-four cores., There are twenty cores., twenty]
myriad: [最多支持10万个节点。, "At most 100,000 nodes are supported.", "At most 1,000,000 nodes are supported.", 10万]
month: [2026年7月发布。, Released in July 2026., Released in June 2026., June]
list of numbers: ["形状为[1,136]。", "The shape is [1, 136].", "The shape is [1, 137].", "137"]
version: [需要3.9版本。, It needs version 3.9., It needs version 3.10., "3.10"]
unit: [大小不能超过32KB。, The size cannot exceed 32 KB., The size cannot exceed 32 MB., MB]
unit in words: [按32字节对齐。, It is 32-byte aligned., It is 32-bit aligned., bits]
time: [超时为5毫秒。, The timeout is 5 ms., The timeout is 5 seconds., seconds]
sign added: [取值为1时表示动态维度。, The value 1 means a dynamic dimension., The value -1 means a dynamic dimension., "-1"]
sign dropped: [失败时返回-2。, It returns −2 on failure., It returns 2 on failure., "-2"]
interval: ["取值范围为[0, 255)。", "The value range is [0, 255).", "The value range is [0, 255].", "[0,255]"]
boolean: [默认值为true。, The default value is `true`., The default value is `false`., "false"]
switch: [默认开启缓存。, The cache is enabled by default., The cache is disabled by default., disabled]
negation dropped: [该接口不支持多线程调用。, This API does not support threaded calls., This API supports threaded calls., 不支持]
negation added: [该接口支持多线程调用。, This API supports threaded calls., This API doesn't support threaded calls., n't]
negation in a prefix: [不支持稀疏矩阵。, Sparse matrices are unsupported., Sparse matrices are supported., 不支持]
negation in one sentence of two:
  - 该模板不支持量化。它也不会检查地址。
  - The template does not support quantization. Nor does it check addresses.
  - The template does not support quantization. It also checks addresses.
  - 不会
negation moved:
  - 第一种模式支持转置。第二种模式不支持转置。
  - The first mode supports transposing. The second mode does not support transposing.
  - The first mode does not support transposing. The second mode supports transposing.
  - negation
prohibition: [切勿重启机器。, Avoid restarting the machine., Restart the machine., 切勿]
whether: [检查文件是否存在。, Check whether or not the file exists., Check that the file does not exist., not exist]
must: [必须先调用 `start`。, You must call `start` first., You may call `start` first., may]
may: [可以先调用 `start`。, You can call `start` first., You must call `start` first., must]
perhaps: [这可能导致溢出。, This may cause an overflow., This must cause an overflow., must]
optional: [该参数可选。, The parameter is optional., The parameter is required., required]
more: [长度必须大于32。, The length must be greater than 32., The length must be less than 32., less than]
bound: [长度不小于32。, The length is at least 32., The length is at most 32., at most]
open bound: [长度大于等于32。, The length is 32 or more., The length is greater than 32., greater than]
operator: [长度必须满足 len≥32。, The length must satisfy len >= 32., The length must satisfy len <= 32., <=]
largest: [返回最大值。, It returns the maximum., It returns the minimum., minimum]
growth: [分块会增加耗时。, Tiling increases the time., Tiling decreases the time., decreases]
Chinese left: [应尽量避免动态申请内存。, Avoid allocating memory dynamically., You should尽量避免 dynamic memory申请., 尽量避免]
title of a book: [详见《软件安装指南》。, See the *Software Installation Guide*., See the *软件安装指南*., Chinese]
button: [单击“保存”。, Click **Save**., Click **保存**., Chinese]
option: [使用--enable-log选项开启日志。, Use --enable-log to enable logs., Use --enable-logs to enable logs., --enable-log]
path: [日志保存在/var/log/npu目录下。, Logs are saved in /var/log/npu., Logs are saved in /var/log., /var/log/npu]
limits: [最小值为1，最大值为8。, The maximum is 8 and the minimum is 1., The minimum is 8 and the maximum is 1., from 8 to 1]
links that changed places:
  - 参见[安装](a.md)和[卸载](b.md)。
  - See [Uninstallation](b.md) and [Installation](a.md).
  - See [Installation](b.md) and [Uninstallation](a.md).
  - changed places
