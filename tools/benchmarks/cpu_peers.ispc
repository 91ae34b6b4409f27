// The kernels of kernels.br, as plainly written in ISPC. Each call does one thread's share.

export void ispcMandelbrotRow(uniform float left, uniform float top, uniform float step,
                              uniform int limit, uniform int row, uniform int width,
                              uniform int escape[]) {
    foreach (column = 0 ... width) {
        float cx = left + column * step;
        float cy = top + row * step;
        float x = cx, y = cy;
        int i;
        for (i = 0; i < limit; i++) {
            if (x * x + y * y > 4.0f) break;
            float nextX = x * x - y * y + cx;
            y = 2.0f * x * y + cy;
            x = nextX;
        }
        escape[column] = i;
    }
}

static inline float normalDistribution(float x) {
    float size = abs(x);
    float k = 1.0f / (1.0f + 0.2316419f * size);
    float series = k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f +
                   k * (-1.821255978f + k * 1.330274429f))));
    float tail = 0.39894228f * exp(-0.5f * size * size) * series;
    return x > 0.0f ? 1.0f - tail : tail;
}

export void ispcBlackScholes(uniform const float price[], uniform const float strike[],
                             uniform const float years[], uniform float rate,
                             uniform float volatility, uniform int count, uniform float call[]) {
    foreach (i = 0 ... count) {
        float spread = volatility * sqrt(years[i]);
        float d1 = (log(price[i] / strike[i]) + (rate + 0.5f * volatility * volatility) * years[i]) / spread;
        float d2 = d1 - spread;
        call[i] = price[i] * normalDistribution(d1) -
                  strike[i] * exp(-rate * years[i]) * normalDistribution(d2);
    }
}
