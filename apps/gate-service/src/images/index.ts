import { Module } from '@nestjs/common';
import { DigestsModule } from '../digests';
import { GatesModule } from '../gates';
import { Images } from './images';
import { ImagesController } from './images.controller';

export { dropImages, dropUnusedImages, IMAGE_TABLES, Images, keepImages } from './images';

/** Screenshots, which live beside the log. */
@Module({
  imports: [GatesModule, DigestsModule],
  controllers: [ImagesController],
  providers: [Images],
  exports: [Images],
})
export class ImagesModule {}
