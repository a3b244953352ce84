;; The inner loop of a network's convolution, in WebAssembly's text format. The build assembles it.
;;
;; OpenCV.js is built without vector instructions, and so spent two fifths of a photo's time in the networks. This loop
;; works on vectors of four floats. It computes 8 output channels for each of 4 pixels at a time, which makes eight
;; sums that all stay in the processor's registers. inside/opencv/convolution.py lays out its arguments.
(module
  (memory (export "memory") 1)

  ;; Each parameter but the counts is an address in this module's memory.
  (func (export "convolve")
    (param $input i32)        ;; The floats of the padded pictures.
    (param $windows i32)      ;; For each output pixel, the offset in bytes of its window in the input.
    (param $taps i32)         ;; For each float in a window, its offset in bytes from the start of the window.
    (param $weights i32)      ;; For each block of 8 channels: 8 biases, and then 8 weights for each tap.
    (param $output i32)       ;; For each pixel, a float for each channel.
    (param $pixelCount i32)   ;; This is a multiple of 4.
    (param $tapCount i32)
    (param $channelCount i32) ;; This is a multiple of 8.

    (local $pixel i32) (local $channel i32) (local $tap i32) (local $tapsEnd i32) (local $offset i32)
    (local $weight i32) (local $target i32) (local $pixelBytes i32)
    ;; The four pixels are a, b, c and d. "Low" is the first four channels of a block, and "high" is the other four.
    (local $a i32) (local $b i32) (local $c i32) (local $d i32)
    (local $aLow v128) (local $aHigh v128) (local $bLow v128) (local $bHigh v128)
    (local $cLow v128) (local $cHigh v128) (local $dLow v128) (local $dHigh v128)
    (local $low v128) (local $high v128) (local $level v128)

    (local.set $tapsEnd (i32.add (local.get $taps) (i32.mul (local.get $tapCount) (i32.const 4))))
    (local.set $pixelBytes (i32.mul (local.get $channelCount) (i32.const 4)))

    (loop $eachFourPixels
      (local.set $a (i32.add (local.get $input) (i32.load offset=0 (local.get $windows))))
      (local.set $b (i32.add (local.get $input) (i32.load offset=4 (local.get $windows))))
      (local.set $c (i32.add (local.get $input) (i32.load offset=8 (local.get $windows))))
      (local.set $d (i32.add (local.get $input) (i32.load offset=12 (local.get $windows))))
      (local.set $weight (local.get $weights))
      (local.set $channel (i32.const 0))

      (loop $eachBlockOfChannels
        ;; Each sum starts at its channel's bias.
        (local.set $aLow (local.tee $bLow (local.tee $cLow (local.tee $dLow (v128.load offset=0 (local.get $weight))))))
        (local.set $aHigh (local.tee $bHigh (local.tee $cHigh (local.tee $dHigh (v128.load offset=16 (local.get $weight))))))
        (local.set $weight (i32.add (local.get $weight) (i32.const 32)))
        (local.set $tap (local.get $taps))

        (loop $eachTap
          (local.set $offset (i32.load (local.get $tap)))
          (local.set $low (v128.load offset=0 (local.get $weight)))
          (local.set $high (v128.load offset=16 (local.get $weight)))

          (local.set $level (v128.load32_splat (i32.add (local.get $a) (local.get $offset))))
          (local.set $aLow (f32x4.add (local.get $aLow) (f32x4.mul (local.get $level) (local.get $low))))
          (local.set $aHigh (f32x4.add (local.get $aHigh) (f32x4.mul (local.get $level) (local.get $high))))

          (local.set $level (v128.load32_splat (i32.add (local.get $b) (local.get $offset))))
          (local.set $bLow (f32x4.add (local.get $bLow) (f32x4.mul (local.get $level) (local.get $low))))
          (local.set $bHigh (f32x4.add (local.get $bHigh) (f32x4.mul (local.get $level) (local.get $high))))

          (local.set $level (v128.load32_splat (i32.add (local.get $c) (local.get $offset))))
          (local.set $cLow (f32x4.add (local.get $cLow) (f32x4.mul (local.get $level) (local.get $low))))
          (local.set $cHigh (f32x4.add (local.get $cHigh) (f32x4.mul (local.get $level) (local.get $high))))

          (local.set $level (v128.load32_splat (i32.add (local.get $d) (local.get $offset))))
          (local.set $dLow (f32x4.add (local.get $dLow) (f32x4.mul (local.get $level) (local.get $low))))
          (local.set $dHigh (f32x4.add (local.get $dHigh) (f32x4.mul (local.get $level) (local.get $high))))

          (local.set $weight (i32.add (local.get $weight) (i32.const 32)))
          (local.set $tap (i32.add (local.get $tap) (i32.const 4)))
          (br_if $eachTap (i32.lt_u (local.get $tap) (local.get $tapsEnd))))

        (local.set $target (i32.add (local.get $output) (i32.mul (local.get $channel) (i32.const 4))))
        (v128.store offset=0 (local.get $target) (local.get $aLow))
        (v128.store offset=16 (local.get $target) (local.get $aHigh))
        (local.set $target (i32.add (local.get $target) (local.get $pixelBytes)))
        (v128.store offset=0 (local.get $target) (local.get $bLow))
        (v128.store offset=16 (local.get $target) (local.get $bHigh))
        (local.set $target (i32.add (local.get $target) (local.get $pixelBytes)))
        (v128.store offset=0 (local.get $target) (local.get $cLow))
        (v128.store offset=16 (local.get $target) (local.get $cHigh))
        (local.set $target (i32.add (local.get $target) (local.get $pixelBytes)))
        (v128.store offset=0 (local.get $target) (local.get $dLow))
        (v128.store offset=16 (local.get $target) (local.get $dHigh))

        (local.set $channel (i32.add (local.get $channel) (i32.const 8)))
        (br_if $eachBlockOfChannels (i32.lt_u (local.get $channel) (local.get $channelCount))))

      (local.set $windows (i32.add (local.get $windows) (i32.const 16)))
      (local.set $output (i32.add (local.get $output) (i32.mul (local.get $pixelBytes) (i32.const 4))))
      (local.set $pixel (i32.add (local.get $pixel) (i32.const 4)))
      (br_if $eachFourPixels (i32.lt_u (local.get $pixel) (local.get $pixelCount))))))
